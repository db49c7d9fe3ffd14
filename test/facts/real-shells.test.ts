import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { readCommand } from '../../src/facts/shell/read-command.ts';
import { effectsOf, rows } from './shell-effects.ts';

// Real shells run these lines in a scratch folder, where `cat` only prints its arguments.
const home = realpathSync(mkdtempSync(`${tmpdir()}/portcullis-shells-`));
const root = `${home}/app`;
const surroundings = { home, bases: [root], roots: [root], temporary: [] };
for (const file of ['.env', 'notes', 'log1', 'log22', 'src/a/b/.key', 'src/a/b/deep.pem', '../above']) {
  mkdirSync(dirname(`${root}/${file}`), { recursive: true });
  writeFileSync(`${root}/${file}`, '');
}
mkdirSync(`${home}/bin`);
writeFileSync(`${home}/bin/cat`, `#!/bin/sh\nprintf '%s\\0' "$@" >&3\n`, { mode: 0o755 });
afterAll(() => rmSync(home, { recursive: true }));

/** For each line, the files that `cat` was given. */
function filesOpened(context, shell, lines) {
  const script = 'for line in "$@"; do (set --; eval "$line") 3>&1 >/dev/null; echo; done';
  const env = { HOME: home, PATH: `${home}/bin:${process.env.PATH}` };
  const { error, stdout } = spawnSync(shell, ['-c', script, shell, ...lines], { cwd: root, env, encoding: 'utf8' });
  context.skip(error !== undefined || process.platform === 'win32', `the comparison with ${shell}. Install it`);
  return stdout.split('\n').map((names) =>
    names
      .split('\0')
      .slice(0, -1)
      .map((name) => resolve(root, name)),
  );
}

const filesRead = (line) =>
  readCommand(line, surroundings).paths.flatMap(({ access, target }) => (access === 'read' ? [target] : []));
const linesOf = (table) => rows(table).map(([line]) => line);

test('whatever zsh opens is read', (context) => {
  const lines = linesOf(`
    =cat .env
    command =cat .env
    nocorrect noglob cat .env
    true; - cat .env
    cat .en(v|x)
    cat .en(x|v)
    cat (notes|.env)
    cat .(x|e(m|n))v
    cat .e("n"|x)v
    cat .env(N)
    cat *(D.)
    cat ?env(D)
    cat src/a(:h)
    cat notes(e:'cat .env':)
    setopt globdots; cat *
    setopt extendedglob; cat (#i).env
    cat **/*.pem
    cat **/.en?
    cat src/**/*(D.)
    cat log<->
    cat log<1-5>
    for f (.env) cat $f
    for f (notes .en(v|x)) { cat $f }
    for f in notes .env; cat $f
    for f (.env); do cat $f; done
    for f (.env) true && cat $f
    for ((i = 0; i < 1; i++)) cat .env
    for a b (notes .env) cat $b
    foreach f (notes .env)⏎cat $f⏎end
    repeat 1 cat .env
    repeat 1 { cat .env }
    repeat 1; do cat .env; done
    true && repeat 1 repeat 1 cat .env
    if [[ -n x ]] cat .env
    if [[ x == (y|z) ]] { true } elif (( 0 )) { true } else { cat .env }
    while [[ -z $x ]] { x=1; cat .env }
    case x { (x|y) cat .env ;; }
    { true } always { cat .env }
    { cat .env }
    {cat .env}
    () { cat $1 } .env
    function { cat $1 } .env
    show() cat $1; show .env
    echo $(for f (.env) cat $f)
    echo "$(repeat 1 cat .env)"
    : =(cat .env)
    for f (.env) sh <<END⏎cat $f⏎END
    x='cat .env'; §{=x}
    x='cat .env'; $=x
    x='.en?'; cat §{~x}
    x='.en?'; cat $~x
    x='~/above'; cat $~x
    x=.ENV; cat §{x:l}
    x=.env; cat "§{(q)x}"
    x=.env/a; cat §{x:h}
    x=.env/a/b; cat $x:h:h
    x=.env/a/b; cat §{§{x:h}:h}
    x=.env.bak; cat $x:r
    cat $PWD:h/above
    cat §{:-.env}
    x=(notes .env); cat $x
    x=(.env notes); cat $x[1]
    x=(notes .env log1); cat §{x[2]}
    cat .env >! out
    cat .env &>| out
    cat .env &! sleep 0.1
    : $(true # it's⏎); for f (.env) cat $f
    : $(case x in x) true;; esac); for f (.env) cat $f
    emulate sh -c 'cat .env'
    autoload zargs; zargs -- .env -- cat
  `);
  const opened = filesOpened(context, 'zsh', lines);
  for (const [index, line] of lines.entries()) {
    expect.soft(opened[index], `zsh runs ${line}`).not.toEqual([]);
    expect.soft(filesRead(line), line).toEqual(expect.arrayContaining(opened[index]));
  }
});

test.for(['bash', 'zsh'])('quoting is read as %s reads it', (shell, context) => {
  const lines = linesOf(String.raw`
    cat ~ ~/x ~/"x y" ~/'$HOME'
    cat '~' '~/x'
    cat "~" "~/x" "~"/y
    cat \~ \~/x $'~/y'
    cat '$HOME' '§{HOME}/x' \$HOME/y "\$HOME/z"
    cat "$HOME" $HOME/x "§{HOME}"/y
    d='~'; cat $d "$d/x"
    d="~/x"; cat $d
    d=~/x; cat "$d"
    d='$HOME'; cat $d/x
    for d in '~' ~; do cat $d; done
    sh -c 'cat ~/x $HOME/y'
    sh -c "cat '~/x'"
    eval cat '~/x' '$HOME/y'
    cat '*' "no*" \* no\?es '[n]otes'
    cat {a,b} '{c,d}' \{e,f\}
    cat $'\x2eenv' $'\056x'
    cat %2eenv a%2f..%2f..%2fabove a%20b
    cat ' .env' '".env"' "'~'"
    cat .e\⏎nv
    sh <<'END'⏎cat $HOME/x '$HOME/y'⏎END
    sh <<END⏎cat \$HOME/x⏎END
    sh <<END⏎cat '$HOME/x' \$HOME/y⏎END
    sh <<END⏎cat .e\⏎nv⏎END
    sh <<\END⏎cat \$HOME/x⏎END
    sh <<< 'cat ~/x'
    : <<'END'⏎$(cat .env)⏎END⏎cat notes
    : <<END⏎'$(cat .env)' \$(cat log1)⏎END
    : "'$(cat .env)'" '"$(cat log1)"' "\$(cat log22)"
  `);
  const opened = filesOpened(context, shell, lines);
  for (const [index, line] of lines.entries()) {
    expect.soft(new Set(filesRead(line)), line).toEqual(new Set(opened[index]));
  }
});

describe('a line has exactly these effects', () => {
  test.each(
    rows(String.raw`
      =rm -rf ~ => delete recursive ~
      rm -rf '~' => delete recursive ./~
      rm -rf ~/(a|b) => delete recursive ~/a, delete recursive ~/b
      rm -rf dist/*(/) => delete recursive ./dist
      for f (a b) rm $f => delete ./a, delete ./b
      echo x >! ~/.zshrc => write ~/.zshrc, write ./!
      echo x &>| ~/.zshrc => write ~/.zshrc
      echo x >>| ~/.zshrc => append ~/.zshrc
      fi ) for f (.env) cat $f => read ./.env, unresolved
      echo 'for f (.env) cat $f' {a,b} "repeat 1 cat .env"
      find . -name x -exec echo {} \; # repeat 1 cat .env => list .
    `),
  )('%s', (command, effects) => expect(effectsOf(command)).toEqual(effects));
});
