// Joins standard input and output to a kept machine's agent. The service may leave it running when its
// socket closes, and a viewer that has vanished must not keep a billed machine in use, so silence ends it.
import { connect } from 'node:net';
import { agentSocket } from '../guest/protocol.js';

const silenceMs = 90_000;

const timer = setTimeout(() => process.exit(), silenceMs);
const socket = connect(agentSocket).on('close', () => process.exit());
process.stdin.on('data', () => timer.refresh());
process.stdin.pipe(socket).pipe(process.stdout);
