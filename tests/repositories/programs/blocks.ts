const quotes = /[`'"]/g;
commands.addCommands('if [ -d /srv ]; then');
commands.addCommands('date', 'fi');
const pool = {userData: fs.readFileSync('pool.yaml', 'utf8')};
const userData = `#cloud-config
timezone: Etc/UTC
${debug ? "final_message: done" : ""}
`;
