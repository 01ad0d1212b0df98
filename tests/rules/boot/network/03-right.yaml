version: 2
ethernets: {a: {addresses: [192.0.2.1/24]}}
