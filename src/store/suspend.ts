// Ctrl-Z stops a process at any instruction, and one that is stopped with a write lock holds up all the others.
// Transactions are synchronous, so a handler in JavaScript runs only between two of them.

/** What is told just before this process stops, and just after it goes on. */
const followers = new Set<(isStopping: boolean) => void>();
let isDeferring = false;
let due: NodeJS.Immediate | undefined;

export function deferSuspension(): void {
  if (isDeferring) return;
  isDeferring = true;
  process.on('SIGTSTP', suspendSoon);
  // Both may have come during one transaction, and nobody would wake us a second time.
  process.on('SIGCONT', () => clearImmediate(due));
}

export function followSuspension(follower: (isStopping: boolean) => void): void {
  deferSuspension();
  followers.add(follower);
}

function suspendSoon(): void {
  clearImmediate(due);
  due = setImmediate(() => {
    for (const follower of followers) follower(true);
    // The same signal again, not SIGSTOP: the system drops this one where no shell is left to continue us.
    process.off('SIGTSTP', suspendSoon);
    process.kill(process.pid, 'SIGTSTP');
    process.on('SIGTSTP', suspendSoon);
    for (const follower of followers) follower(false);
  });
}
