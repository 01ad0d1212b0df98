var seed = loadTextContent('seed.txt')
resource web 'Microsoft.Compute/virtualMachines@2024-03-01' = {
  properties: {
    osProfile: {
      customData: base64(replace(seed, 'ZONE', zone))
    }
  }
}
resource db 'Microsoft.Compute/virtualMachines@2024-03-01' = {
  properties: {
    userData: given
  }
}
