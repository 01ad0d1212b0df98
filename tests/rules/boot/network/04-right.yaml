version: 2
ethernets: {a: {match: {macaddress: '52:54:00:12:34:56'}}}
