import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { ServerLink } from '../transport/server-link.ts';
import type { Connection } from './connection.ts';
import type { Peer } from './peer.ts';

const STOP_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;
/** After the end of input, how long a silent server may take over what it still owes. */
const DRAIN_SILENCE_MS = 5000;
/** One that has not spoken yet may still be installing. */
const FIRST_WORD_MS = 20_000;
/** And one that keeps talking without answering must still end. */
const DRAIN_LIMIT_MS = 60_000;
const DRAIN_POLL_MS = 10;
const PARENT_POLL_MS = 1000;
const LAST_WRITE_MS = 200;
/** A client that never stops sending must not keep us. */
const LAST_READS = 100;

/** Runs until the server has ended and every request has its answer. Returns the server's exit status. */
export async function runToEnd(connection: Connection, link: ServerLink): Promise<number> {
  const { client, server, gate } = connection.relay;
  const toldToStop = new Promise<void>((resolve) => {
    for (const signal of STOP_SIGNALS) process.on(signal, () => resolve());
    // While we hold the client back we cannot see its input end, so its leaving has to show another way:
    // by a new parent, or by an empty write, which fails on a socket that was closed.
    const parent = process.ppid;
    client.whilePaused(PARENT_POLL_MS, () => {
      if (process.ppid !== parent) resolve();
      else if (!client.isBehind) void client.drained();
    });
  });
  void Promise.race([toldToStop, client.finished, client.broken]).then(() => gate.waiting.noteClientLeft());
  void toldToStop.then(() => link.stop('now'));
  const inputDone = client.finished.then(() => drain(connection));
  void Promise.race([inputDone, client.broken, server.broken, server.finished]).then(() => link.stop('politely'));

  const status = await link.ended;
  connection.answerForServer(status);
  // A result may still be with the judge.
  gate.waiting.noteClientLeft();
  await Promise.race([toldToStop, drain(connection)]);
  gate.waiting.abandon('result', 'server-exited', 'Portcullis was told to stop');
  gate.recorder.record([]);
  await Promise.race([answerTheRest(client), toldToStop.then(() => sleep(LAST_WRITE_MS))]);
  await Promise.race([new Promise((resolve) => process.stderr.write('', resolve)), sleep(LAST_WRITE_MS)]);
  return status;
}

/** A client that was held back has requests in the pipe, and each is answered as it is read. */
async function answerTheRest(client: Peer): Promise<void> {
  for (let round = 0; round < LAST_READS; round++) {
    const heardAt = client.lastHeardAt;
    await client.drained();
    await sleep(1);
    // Input is read between a timer and this, however long we were busy.
    await nextTurn();
    if (client.lastHeardAt === heardAt) return;
  }
  await client.drained();
}

/** Many servers exit as soon as their input ends, so it stays open until they have answered. */
async function drain(connection: Connection): Promise<void> {
  const { server, askedOfServer } = connection.relay;
  while (connection.isHolding) {
    connection.answerForClient();
    await sleep(DRAIN_POLL_MS);
  }
  const start = performance.now();
  const hasTime = (): boolean => {
    const now = performance.now();
    if (server.lastHeardAt === undefined) return now - start < FIRST_WORD_MS;
    return now - start < DRAIN_LIMIT_MS && now - Math.max(start, server.lastHeardAt) < DRAIN_SILENCE_MS;
  };
  while (askedOfServer.awaitsAnswer && (server.isPaused || hasTime())) {
    connection.answerForClient();
    await sleep(DRAIN_POLL_MS);
  }
}
