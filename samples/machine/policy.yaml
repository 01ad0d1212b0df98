# House rules, as a JSON Schema for the `state` of `userdata inspect --state --format json`.
properties:
  file:
    additionalProperties:
      description: nothing may be writable by everyone, except a folder with the sticky bit
      if:
        required: [filetype, mode]
        properties: {filetype: {const: directory}, mode: {pattern: "^[1357]"}}
      else:
        properties: {world-writable: {const: false}}
  user:
    description: only the accounts on the team's list may be made or changed
    propertyNames:
      enum: [root, deploy, core, debian, ubuntu, ec2-user]
