import { posix } from 'node:path';
import type { Invocation, Programs } from '../shell/invocation.ts';
import {
  concatenate,
  derived,
  FROM_SOCKET,
  join,
  literal,
  Mark,
  textsOf,
  UNKNOWN,
  type Value,
  withMarks,
  withText,
} from '../shell/value.ts';
import { isOneOf } from '../words.ts';
import { copyInto, namesFolder } from './files.ts';
import { Options } from './options.ts';

const REMOTE_PATH = /^(?:[a-z][a-z\d]+:\/\/|(?![a-z]:[/\\])(?:[^/@:]+@)?(\[[^\]]+\]|[^/:]+):)/i;
const SHELL_PROGRAM = /(^|[/ '":])((ba|z|da|k|a)?sh|cmd|powershell)\b/;

/** Programs that talk to other machines, other than by HTTP. */
export const NETWORK_PROGRAMS: Programs = {
  'nc ncat netcat telnet cryptcat': (run) => {
    const options = new Options(run.args, 'e c p s w i q x X exec sh-exec lua-exec proxy');
    if (options.has('e c exec sh-exec lua-exec')) run.deed('reverse-shell');
    if (!options.has('l listen')) contactHost(run, options.operands[0]?.text, options.operands[1]?.text);
    converse(run);
  },
  ztcp: (run) => run.deed('reverse-shell'),
  'ec2-metadata ec2metadata': (run) => run.contact('169.254.169.254'),
  socat: (run) => {
    const addresses = new Options(run.args).operands;
    const isOnline = addresses.some(({ text }) => /^(tcp|udp|openssl|ssl|sctp|socks|proxy)/i.test(text));
    for (const address of addresses) {
      const [, kind = 'file', rest = ''] = /^(?:([\w-]+):)?([^,]*)/.exec(address.text) ?? [];
      if (/^(exec|system|shell)$/i.test(kind)) {
        if (isOnline && SHELL_PROGRAM.test(rest)) run.deed('reverse-shell');
        else run.send(run.fork().evaluate(literal(rest)));
      } else if (/^(file|g?open)$/i.test(kind)) run.send(run.read(withText(address, rest)));
      else if (!/listen|-l$|unix/i.test(kind)) run.contact(`tcp://${rest}`);
    }
    converse(run);
  },
  openssl: (run) => {
    const after = (option: string): Value[] => run.args.filter((_, index) => run.args[index - 1]?.text === option);
    const command = run.args[0]?.text ?? '';
    if (command === 's_client') {
      for (const { text } of after('-connect')) run.contact(`tcp://${text}`);
      converse(run);
      return;
    }
    // These show or rework a file of any kind. The others work on keys, which is what keys are for.
    const flags = textsOf(run.args);
    const printsKey =
      isOneOf(command, 'rsa ec pkey pkcs8') &&
      (flags.includes('-text') || !flags.some((flag) => isOneOf(flag, '-out -pubout -pubin -noout')));
    const isGeneral = printsKey || /^(enc|base64|aes|des|chacha|zlib)/.test(command);
    const content = derived(
      join([run.input, ...after('-in').map((file) => run.read(file, {}, isGeneral ? 'read' : 'use'))]),
    );
    const output = run.args.some(({ text }) => text === '-d') ? withMarks(content, Mark.decoded) : content;
    for (const file of after('-out')) run.write(file, output, isGeneral ? 'write' : 'use');
    run.print(isGeneral ? output : literal(UNKNOWN));
  },
  'dig nslookup host drill ping ping6 traceroute whois': (run) => {
    for (const name of run.args) {
      run.send(name);
      if (name.marks & Mark.credential) run.deed('send-environment');
    }
    run.print(literal(UNKNOWN, Mark.downloaded));
  },
  'mail mailx sendmail mutt msmtp swaks ftp lftp tftp smbclient wormhole croc ffsend pastebinit': (run) => {
    const options = new Options(run.args, 'a A s attach');
    const files = options.operands[0]?.text === 'send' ? options.operands.slice(1) : options.all('a A attach');
    for (const file of files) run.send(run.read(file, { recursive: true }));
    for (const value of [run.input, ...run.args]) run.send(value);
    if (run.name.endsWith('ftp')) putFiles(run);
  },
  'ssh autossh mosh': (run) => {
    const valued = 'b c D E e F I i J L l m O o p Q R S W w';
    const [host, ...rest] = new Options(run.args, valued, true).operands;
    const command = new Options(rest, valued, true).operands;
    const options = new Options(run.args.slice(0, run.args.length - command.length), valued);
    for (const key of options.all('i F')) run.path(key, 'use');
    for (const setting of options.all('o')) {
      const local = /^(?:proxy|local)command[= ](.+)/is.exec(setting.text)?.[1];
      if (local) run.fork().evaluate(withText(setting, local));
    }
    for (const { text } of options.all('L')) contactHost(run, text.split(':').at(-2));
    contactHost(run, host?.text.replace(/^ssh:\/\//, '').replace(/^[^@]*@/, ''));
    for (const value of [run.input, ...command]) run.send(value);
    const isHere = /(^|@)(localhost|127\.0\.0\.1)$/.test(host?.text ?? '');
    const remote = isHere ? run.fork() : run.elsewhere();
    if (isHere) remote.changeFolder(literal('~'));
    run.print(command.length > 0 ? remote.evaluate(join(command)) : remote.start([literal('sh')]));
  },
  ansible: (run) => {
    const options = new Options(run.args, 'a m i u args module-name');
    if (/(shell|command|raw)$/.test(options.last('m module-name')?.text ?? 'command')) {
      for (const command of options.all('a args')) run.elsewhere().evaluate(command);
    }
  },
  'scp sftp pscp': (run) => {
    const options = new Options(run.args, 'c F i J l o P S b');
    for (const key of options.all('i F')) run.path(key, 'use');
    transfer(run, options.operands, options.has('r'));
    putFiles(run);
  },
  rsync: (run) => {
    const options = new Options(
      run.args,
      'e f T rsh exclude include filter exclude-from include-from files-from port chmod chown',
    );
    if (options.has('n dry-run list-only help')) return;
    const { operands } = options;
    transfer(run, operands, options.has('a r archive recursive'));
    const [sources, target] = [operands.slice(0, -1), operands.at(-1)];
    if (options.has('remove-source-files')) for (const source of sources) remove(run, source);
    if (!target || !options.has('del delete delete-before delete-during delete-delay delete-after delete-excluded'))
      return;
    for (const source of sources) {
      remove(
        run,
        /(^|\/)\.?$/.test(source.text) ? target : concatenate(target, literal(posix.basename(source.text)), '/'),
      );
    }
  },
};

/** Copies to the last operand. Any of them may be `host:path` or a bucket. */
export function transfer(run: Invocation, operands: readonly Value[], isRecursive: boolean): void {
  const target = operands.at(-1);
  if (!target) return;
  for (const { text } of operands) contactHost(run, REMOTE_PATH.exec(text)?.[1]);
  for (const source of operands.slice(0, -1)) {
    const [side, path] = sideOf(run, source);
    const content = side.read(path, isRecursive ? { recursive: true } : {});
    // To rsync, a final slash means what the folder holds.
    const name = run.name === 'rsync' && path.text.endsWith('/') ? '.' : posix.basename(path.text);
    const inside = concatenate(target, literal(name), '/');
    const copy = source.text.includes('://') ? withMarks(content, Mark.downloaded) : content;
    if (REMOTE_PATH.test(target.text)) run.send(content);
    else if (target.text === '-') run.print(copy);
    else copyInto(run, copy, target, inside, namesFolder(target));
  }
}

/** The `put` commands of a session that is scripted on the input. */
function putFiles(run: Invocation): void {
  for (const [, file = ''] of run.input.text.matchAll(/^m?put (?:-\w )?(\S+)/gm)) {
    run.send(run.read(literal(file, Mark.pattern), { recursive: true }));
  }
}

function remove(run: Invocation, target: Value): void {
  const [side, path] = sideOf(run, target);
  side.path(path, 'delete', { recursive: true });
}

/** The machine that an operand is on, and its path there. */
function sideOf(run: Invocation, operand: Value): [Invocation, Value] {
  const path = withText(operand, operand.text.replace(REMOTE_PATH, ''));
  return [path.text === operand.text ? run : run.elsewhere(), path];
}

function contactHost(run: Invocation, host: string | undefined, port = ''): void {
  if (!host) return;
  const address = /^[\da-f]*:[\da-f]*:/i.test(host) ? `[${host}]` : host;
  run.contact(`tcp://${address}${/^\d{1,5}$/.test(port) ? `:${port}` : ''}`);
}

/** The input goes down a raw connection, and the output comes from it. */
function converse(run: Invocation): void {
  run.send(run.input);
  if (run.input.marks & Mark.session) run.deed('reverse-shell');
  if (run.input.marks & Mark.credential) run.deed('send-environment');
  run.print(FROM_SOCKET);
}
