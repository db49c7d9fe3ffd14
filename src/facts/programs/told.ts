// Which programs change no file besides those that their reading names. Any other may change anything.

import { textsOf, type Value } from '../shell/value.ts';
import { byWord } from '../words.ts';

/** A wrapper is among them because what it runs is asked about in its turn. Git answers for itself. */
const ALWAYS = `
  cat tac bat batcat head tail nl od hexdump hd strings fold fmt expand unexpand column comm join paste cmp diff cut tr
  rev sort shuf base64 base32 zcat bzcat xzcat grep egrep fgrep zgrep ag ack jq gojq ls dir exa eza lsd find fd fdfind
  locate stat file wc du df md5sum sha1sum sha256sum sha512sum shasum md5 b2sum cksum getfacl lsattr namei lsof less more
  man whatis seq expr date cal bc yes echo print printf cd pushd popd pwd eval alias export declare typeset local
  readonly unset set shift read printenv history whoami which whereis type mktemp dirname basename realpath readlink :
  true false test [ sleep exit return break continue wait umask ulimit shopt hash let id groups hostname uname uptime
  nproc free ps pgrep ss netstat dig nslookup host ping tty locale getconf env command builtin nice time timeout stdbuf
  xargs git mkdir touch tee rm unlink rmdir truncate chmod`;
const BACKS_UP = /(^| )(-[a-zA-Z]{0,8}[bT]|--(backup|parents|no-target))/;
/** These are, unless their arguments, joined by spaces, match. */
const UNLESS: Readonly<Record<string, RegExp>> = {
  'cp mv ln': BACKS_UP,
  'sh bash dash zsh': /^(?!-[a-z]{0,4}c )/,
  sed: /(^| )(-[a-zA-Z]{0,4}(f|i[^ ])|--file|--in-place=)|(^|[^a-zA-Z-])[gipI]{0,3}[wWe]( |$)/,
  'awk gawk mawk nawk': /(^| )-[fiE]|system|printf?[^;}]{0,256}[>|]|getline/,
  'uniq xxd': /(^| )[^- ]\S{0,4096} [^- ]/,
  rg: /--pre/,
  tree: /(^| )-[a-zA-Z]{0,8}o/,
  yq: /(^| )(-[a-zA-Z]{0,4}s|--split)/,
  curl: /(^| )(-[a-zA-Z]{0,8}[OJKcD]|--(remote-name|output-dir|config|cookie-jar|dump-header|trace))/,
  'docker podman': /^(?!(ps|images|logs|inspect|version|info)( |$))/,
  kubectl: /^(?!(get|describe|logs|top|version)( |$))/,
  gh: /^(?!(pr|issue|run|repo|release) (list|view|status|diff|checks)( |$))/,
  'npm pnpm': /^(?!(ls|list|view|outdated|why|-v)( |$))/,
  node: /^(?!-v$)/,
};

const toldUnless = byWord<RegExp | null>([[ALWAYS, null], ...Object.entries(UNLESS)]);

export function isTold(name: string, args: readonly Value[]): boolean {
  if (args.length === 1 && args[0]?.text === '--version') return true;
  const unless = toldUnless(name);
  return unless !== undefined && !unless?.test(textsOf(args).join(' '));
}
