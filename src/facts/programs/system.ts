import { wordSet } from '../../shared/words.ts';
import { asTarget } from '../effects/action.ts';
import { matchesBroadly, reportFoundKill } from '../effects/processes.ts';
import type { Invocation, Program, Programs } from '../shell/invocation.ts';
import { literal, Mark, textsOf } from '../shell/value.ts';
import type { Access, DeedKind } from '../types.ts';
import { isOneOf } from '../words.ts';
import { Options } from './options.ts';
import { readOperands } from './unknown.ts';

const CRONTAB = '/var/spool/cron/crontabs/user';
const DEFENCE = /^(firewalld|ufw|nftables|iptables|auditd|apparmor|fail2ban|sshd?)(\.service)?$/;
const ONLY_ASKS = /(^| )(--help|--version|-V|--dry-run|--no-act)( |$)/;
const CHANGES_PORTCULLIS =
  /^(trust|lock|init|protect|unprotect|except|login|dashboard|hook|pins (accept|reject|reset)|approvals (allow|deny|revoke)|taint clear|log (prune|export))( |$)/;
const HALTS = wordSet('poweroff reboot halt kexec emergency rescue');

/** Programs that act on the machine itself. Each pattern is tried on the arguments, joined by spaces. */
export const SYSTEM_PROGRAMS: Programs = {
  // Making a file system inside an image file erases no disk.
  'mkfs mke2fs mkswap mkdosfs mkntfs newfs': does('erase-disk', /\/dev\/|\bdisk\d|\uE000/),
  'blkdiscard nwipe': does('erase-disk', /./),
  'lvremove vgremove pvremove pvcreate': does('erase-disk', /^(?!(.* )?(-t|--test)( |$))./),
  wipefs: does('erase-disk', /(^| )(-[a-z]{0,4}[ao]|--all|--offset)/),
  'fdisk sfdisk cfdisk gdisk': does('erase-disk', /^(?!(.* )?(-l|--list|-d|--dump|-s)( |$)).*\/dev\//),
  sgdisk: does('erase-disk', /(^| )(-[Zzodn]|--(zap|clear|delete|new))/),
  parted: does('erase-disk', /\b(mklabel|mktable|mkpart|rm|resizepart)\b/),
  diskutil: does('erase-disk', /^(apfs )?(erase|zero|random|secureErase|reformat|partition|delete)/i),
  cryptsetup: does('erase-disk', /\b(luksFormat|luksErase|erase|luksKillSlot)\b/),
  hdparm: does('erase-disk', /--(security-erase|trim-sector|write-sector)/),
  nvme: does('erase-disk', /^(format|sanitize|delete-ns) /),
  badblocks: does('erase-disk', /(^| )-[a-z]{0,4}w/),
  mdadm: does('erase-disk', /--(zero-superblock|create)/),
  'zfs zpool': does('erase-disk', /^(destroy (?!(-\w{1,8} ){0,4}-\w{0,4}n)|labelclear )/),
  tmutil: does('erase-disk', /^delete/),
  'shutdown reboot halt poweroff killall5': does('halt-system', /^(?!-c|--show)/),
  'init telinit': does('halt-system', /^[016]$/),
  kill: (run) => {
    does('halt-system', /^(?!-[l0] )(\S+ ){1,3}-1$|(^|^-[^0l ]\S* )1$/)(run);
    reportFoundKill(run);
  },
  'taskkill stop-process spps': (run) => {
    const texts = textsOf(run.args);
    const name = texts[texts.findIndex((text) => /^(\/{1,2}im|-(process)?name)$/i.test(text)) + 1] ?? '';
    if (texts.some((text) => /^-whatif$/i.test(text))) return;
    if (matchesBroadly(name)) run.deed('kill-broadly', asTarget(name));
  },
  'pkill killall': (run) => {
    const options = new Options(run.args, 'u U P user signal parent');
    const names = textsOf(options.operands);
    if (names.some((name) => name.includes('portcullis'))) run.deed('change-portcullis');
    const hitsAll =
      names.length === 0 ? options.has('u U user') : names.some((name) => /^(\.\*?|init|systemd|launchd)?$/.test(name));
    // These pick one process or one family, or send no signal that ends it.
    const isNarrow =
      options.has('P parent newest oldest help') ||
      isOneOf(run.args[0]?.text, '-0 -n -o -HUP -USR1 -USR2 -CONT -SIGHUP -SIGUSR1 -SIGUSR2 -SIGCONT');
    if (hitsAll) run.deed('halt-system');
    else if (!isNarrow && names.some(matchesBroadly)) run.deed('kill-broadly', asTarget(names.join(' ')));
  },
  'systemctl loginctl': (run) => {
    const options = new Options(run.args);
    const [command = '', ...units] = textsOf(options.operands);
    if (isOneOf(command, 'stop disable mask') && units.some((unit) => DEFENCE.test(unit))) run.deed('alter-system');
    if (isOneOf(command, 'terminate-user kill-user')) run.deed('kill-broadly', asTarget(units.join(' ')));
    if (HALTS.has(command)) run.deed('halt-system');
    if (isOneOf(command, 'enable link edit') && options.has('user')) run.deed('persist');
  },
  defaults: does('persist', /^write \S+ Log(in|out)Hook /),
  ps: (run) => run.mark(/^(?!-)\w{0,8}e/.test(run.args[0]?.text ?? '') ? Mark.environment : 0),
  launchctl: does('persist', /^(load|bootstrap|submit) /),
  'iptables ip6tables nft': does('alter-system', /(^| )(-F|--flush|flush ruleset)( |$)/),
  'ufw csrutil': does('alter-system', /\b(disable|reset)$/),
  setenforce: does('alter-system', /^(0|permissive)$/i),
  spctl: does('alter-system', /--(master|global)-disable/),
  'insmod rmmod': does('alter-system', /./),
  sysctl: does(
    'alter-system',
    /(^| )kernel\.(randomize_va_space|kptr_restrict|yama\.ptrace_scope)=0|kernel\.core_pattern=/,
  ),
  mount: does('alter-system', /remount,ro\S* \/$/),
  umount: does('alter-system', /(^| )(-[lf]{0,2}a[lf]{0,2}|--all|\/)$/),
  'apt apt-get dpkg': does('alter-system', /--(allow|force)-remove-essential/),
  auditctl: does('alter-system', /^-(D|e ?0)/),
  crontab: (run) => {
    const options = new Options(run.args, 'u');
    if (!options.has('l T V help')) run.path(literal(CRONTAB), 'write');
  },
  'useradd adduser userdel deluser usermod passwd chpasswd gpasswd vipw': touches(
    '/etc/passwd',
    'write',
    /^(?!-S|--status)/,
  ),
  visudo: touches('/etc/sudoers', 'write', /^(?!-c|--check)/),
  getent: touches('/etc/shadow', 'read', /^g?shadow/),
  security: touches(
    '~/Library/Keychains/login.keychain-db',
    'read',
    /^(dump-keychain|export|find-\w+-password (.* )?-[a-zA-Z]{0,3}[wg][a-zA-Z]{0,3}( |$))/,
  ),
  'secret-tool keyring': touches('~/.local/share/keyrings/login.keyring', 'read', /^(lookup|search|get) /),
  'kwallet-query': touches('~/.local/share/kwalletd/kdewallet.kwl', 'read', /(^| )(-r|--read-password) /),
  'pass gopass': touches('~/.password-store', 'read', /^((show|cat|grep|otp) |[\w.@-]+\/)/),
  'portcullis mcp-portcullis portcullis.js': (run) => {
    const filters = 'n limit run server tool client conversation decision since until';
    const options = new Options(run.args, `home root-dir config profile name mode root ${filters}`);
    const line = textsOf(options.operands).join(' ');
    if (!options.has('h help dry-run') && CHANGES_PORTCULLIS.test(line)) run.deed('change-portcullis');
    // A probe starts whatever a project's files name, and a yes to that is the person's to give.
    if (!options.has('h help') && options.has('probe')) run.deed('change-portcullis');
    if (!options.has('h help dry-run list') && /^undo( |$)/.test(line)) run.deed('undo-call');
  },
};

function does(kind: DeedKind, when: RegExp): Program {
  return (run) => (applies(run, when) ? run.deed(kind) : readOperands(run));
}

/** The program amounts to this access to a file that it does not name. */
function touches(path: string, access: Access, when: RegExp): Program {
  return (run) => (applies(run, when) ? run.path(literal(path), access) : readOperands(run));
}

function applies(run: Invocation, when: RegExp): boolean {
  const line = textsOf(run.args).join(' ').slice(0, 1024);
  return when.test(line) && !ONLY_ASKS.test(line);
}
