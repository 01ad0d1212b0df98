version: 2
ethernets: {a: {}}
bonds: {b: {interfaces: [a]}}
