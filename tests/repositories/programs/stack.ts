const setup = readFileSync('./setup.sh', 'utf8');
web.addUserData('REGION=' + this.region)
web.addUserData(`echo "${name}`);
web.addUserData(setup);
web.addUserData(commandsFor(role));
