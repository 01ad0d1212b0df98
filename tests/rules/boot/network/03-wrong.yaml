version: 2
ethernets: {a: {addresses: [192.0.2.1/255.255.255.0]}}
