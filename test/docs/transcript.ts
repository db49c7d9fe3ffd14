// Reads a page as a session at a terminal, plays it on a stage, and gives back the page with what was really printed.
//
// A `console` block is run: `$ command`, then its output, where a line of `...` stands for lines that are left out.
// What the reader does not type stands in an HTML comment, as one `direction: argument` a line (see stage.ts).
// A block of another language must follow such a comment, which says what it is:
//   add to: PATH      the block is added to the end of that file
//   not run: REASON   the block is left alone
//   anything else     the block is what the last direction told the person

const PART = /^<!--\s([\s\S]*?)\s-->$(?:\n\n```(?!console)\w+\n([\s\S]*?)^```$)?|^```(\w*)\n([\s\S]*?)^```$/gm;

export async function play(page, stage) {
  let played = '';
  let position = 0;
  for (const { 0: part, 1: directions, 2: directed, 3: language, 4: session, index } of page.matchAll(PART)) {
    if (directions === undefined && language !== 'console') throw new Error(`nothing says what this is:\n${part}`);
    const body = directions === undefined ? await type(session, stage) : await direct(directions, directed, stage);
    const written = session ?? directed;
    played += page.slice(position, index);
    played += written === undefined ? part : `${part.slice(0, -`${written}\`\`\``.length)}${body}\`\`\``;
    position = index + part.length;
  }
  return played + page.slice(position);
}

async function type(session, stage) {
  if (!session.startsWith('$ ')) throw new Error(`this does not start with a command:\n${session}`);
  let typed = '';
  for (const [, command, written] of session.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)) {
    const { output } = await stage.shell(command);
    typed += `$ ${command}\n${reconcile(written, stage.show(output))}`;
  }
  return typed;
}

async function direct(directions, block, stage) {
  let told = '';
  for (const line of directions.trim().split('\n')) {
    const [, name, argument] = /^([a-z ]+): (.+)$/.exec(line) ?? [];
    if (name === 'not run') return block;
    if (name === 'add to') {
      stage.append(argument, block);
      return block;
    }
    if (!stage.directions[name]) throw new Error(`no such direction: ${line}`);
    told = (await stage.directions[name](argument)) ?? '';
  }
  return block === undefined ? undefined : reconcile(block, fold(stage.show(told)));
}

/** A client wraps a message to its window. */
const fold = (message) => message.replace(/(?=.{101})(.{1,100}) /g, '$1\n');

/** What the page has, if it is true of the output. Otherwise the output. */
export function reconcile(written, output) {
  const lines = written.split('\n').slice(0, -1);
  const pattern = lines.map((line) => (line.trim() === '...' ? '(?:.*\\n)+?' : `${line.replace(/\W/g, '\\$&')}\\n`));
  return new RegExp(`^${pattern.join('')}$`).test(output) ? written : output;
}
