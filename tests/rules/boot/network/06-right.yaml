version: 1
config: [{type: physical, name: a, subnets: [{type: static, address: 192.0.2.1, netmask: 255.255.255.0}]}]
