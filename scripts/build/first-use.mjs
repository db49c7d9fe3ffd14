// A build step that puts off each top-level constant of a chunk until its first use. That covers the source's tables
// and patterns, and also the `require` of another chunk or of a module of Node.js. So a process builds and loads only
// what its call needs, and the source can use plain constants and plain imports.
//
//   const NAMES = new Set(…);   becomes   var NAMES$; function NAMES() { return NAMES$ ??= new Set(…); }
//
// A constant must therefore not depend on when it is made, such as by reading the clock. An undefined one is made again.

const COSTLY = /^(Array|Call|New|Object|TaggedTemplate|Member|Binary)Expression$|^TemplateLiteral$/;
/** Where a name is declared or assigned, by the type of the node and its key. */
const WRITES = /\.(id|params?)$|^(Assignment\w+|For(In|Of)Statement)\.left$|^UpdateExpression\./;
/** Where a part of a pattern is read all the same. */
const READS = /^MemberExpression\.|\.(right|key)$/;
const NO_VARIABLE = /\.(key|property|label|meta)$/;

export const firstUse = {
  name: 'firstUse',
  renderChunk(code) {
    const program = this.parse(code);
    const declarations = program.body.filter(isCostlyDeclaration);
    const byName = new Map(declarations.map(({ declarations: [{ id }] }) => [id.name, []]));
    visit(program, false, (mention) => byName.get(mention.name)?.push(mention));
    const edits = declarations.flatMap(({ start, end, declarations: [{ id, init }] }) => {
      const uses = byName.get(id.name).filter((mention) => mention.start !== id.start);
      // A name that is written again, or that an inner scope has too, stays as it is. So does one made for its effect.
      if (uses.length === 0 || uses.some(({ isWritten }) => isWritten)) return [];
      return [
        [start, init.start, `var ${id.name}$$; function ${id.name}() { return ${id.name}$$ ??= `],
        [init.end, end, '; }'],
        ...uses.map((use) => [
          use.start,
          use.end,
          `${use.isShorthand ? `${id.name}: ` : ''}${use.isMade ? `(${id.name}())` : `${id.name}()`}`,
        ]),
      ];
    });
    let done = 0;
    const parts = edits
      .sort(([one], [other]) => one - other)
      .map(([start, end, text]) => {
        const part = code.slice(done, start) + text;
        done = end;
        return part;
      });
    return parts.join('') + code.slice(done);
  },
};

function isCostlyDeclaration({ type, declarations }) {
  if (type !== 'VariableDeclaration' || declarations.length > 1) return false;
  const [{ id, init }] = declarations;
  return id.type === 'Identifier' && init && (COSTLY.test(init.type) || init.regex);
}

function visit(node, isWritten, note, isMade = false) {
  for (const [key, value] of Object.entries(node)) {
    if (typeof value !== 'object' || value === null) continue;
    const place = `${node.type}.${key}`;
    if (NO_VARIABLE.test(place) && !node.computed) continue;
    const writes = WRITES.test(place) || (isWritten && !READS.test(place));
    const makes = place === 'NewExpression.callee' || (isMade && place === 'MemberExpression.object');
    for (const child of [value].flat()) {
      if (child?.type === 'Identifier')
        note({ ...child, isWritten: writes, isShorthand: node.shorthand, isMade: makes });
      else if (child?.type) visit(child, writes, note, makes);
    }
  }
}
