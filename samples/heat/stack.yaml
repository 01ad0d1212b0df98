# First: userdata pack samples/heat/agent.bu --provider heat -o samples/heat/node.ign
heat_template_version: 2018-08-31

parameters:
  image: {type: string}
  flavor: {type: string}
  network: {type: string}

resources:
  node:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      networks: [{network: {get_param: network}}]
      # The default, HEAT_CFNTOOLS, would wrap the config in MIME, which Ignition cannot read.
      user_data_format: SOFTWARE_CONFIG
      software_config_transport: POLL_SERVER_HEAT
      user_data: {get_file: node.ign}
