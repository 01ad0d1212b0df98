<powershell>
Get-Date
</powershell>
