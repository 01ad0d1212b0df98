version: 2
ethernets: {a: {routes: [{to: '0.0.0.0/0', via: 192.0.2.1}]}}
