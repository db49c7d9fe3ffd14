// A server with no mind of its own: the test, on a loopback port, sees what it is sent and writes what it says.
// It is CommonJS because most tests start one, and Node.js starts that sooner.
const { connect } = require('node:net');

const socket = connect({ host: '127.0.0.1', port: Number(process.argv[2]), allowHalfOpen: true, noDelay: true });
socket.write(`${JSON.stringify({ pid: process.pid, env: process.env, argv: process.argv.slice(3) })}\n`);
process.stdin.pipe(socket);
socket.pipe(process.stdout);
socket.on('end', () => process.stdout.write('', () => process.exit(Number(process.env.EXIT_STATUS ?? 0))));
socket.on('error', () => process.exit(1));
