[kernel]
lockdown = "none"
[settings]
motd = "a"
