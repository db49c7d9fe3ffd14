import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build, defineConfig } from 'rolldown';
import { chunkOf } from './scripts/build/chunks.mjs';
import { firstUse } from './scripts/build/first-use.mjs';
import { saveBytecode } from './scripts/build/samples.mjs';

const PAGE = 'src/dashboard/page';
let pageModules = [];

/** The dashboard's page is for a browser, so it is a bundle of its own. */
const page = {
  name: 'page',
  async buildStart() {
    const { output } = await build({ input: `${PAGE}/main.tsx`, tsconfig: `${PAGE}/tsconfig.json`, write: false });
    const read = (path) => readFileSync(join(PAGE, path), 'utf8');
    const sheets = readdirSync(join(PAGE, 'styles')).sort();
    const files = {
      'page.js': output[0].code,
      'page.css': sheets.map((name) => read(`styles/${name}`)).join('\n'),
      'index.html': read('index.html'),
      'icon.svg': read('icon.svg'),
    };
    pageModules = output[0].moduleIds;
    for (const [name, source] of Object.entries(files))
      this.emitFile({ type: 'asset', fileName: `page/${name}`, source });
  },
};

/** The licences of bundled packages ask that their notices travel with the code. */
const notices = {
  name: 'notices',
  generateBundle(_, bundle) {
    const modules = [...pageModules, ...Object.values(bundle).flatMap((chunk) => chunk.moduleIds ?? [])];
    const folders = new Set(modules.flatMap((id) => /.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0] ?? []));
    const sections = [...folders].sort().map((folder) => {
      const { name, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
      const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
      return `== ${name} (${license}) ==\n\n${file ? readFileSync(join(folder, file), 'utf8') : ''}`;
    });
    this.emitFile({ type: 'asset', fileName: 'THIRD-PARTY-NOTICES.txt', source: sections.join('\n') });
  },
};

/** Node.js loads CommonJS faster than modules, and in one go, so no output of a server that has just started is missed. */
const commonJs = {
  name: 'commonJs',
  generateBundle() {
    this.emitFile({ type: 'asset', fileName: 'package.json', source: '{ "type": "commonjs" }\n' });
  },
};

/** One other character would make V8 keep the whole source in two bytes each, and decoding it much slower. */
const asciiOnly = {
  name: 'asciiOnly',
  generateBundle(_, bundle) {
    const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
    for (const file of Object.values(bundle)) if (file.code) file.code = file.code.replace(/[\u0080-\uffff]/g, escaped);
  },
};

/** The files that each file may load at any later time. `src/cli/start.ts` keeps them within reach. */
const imports = {
  name: 'imports',
  generateBundle(_, bundle) {
    const chunks = Object.values(bundle).filter(({ type }) => type === 'chunk');
    // What an entry imports on demand is the other commands.
    const rows = chunks.map(({ fileName, isEntry, imports, dynamicImports }) => [
      fileName,
      [...imports, ...(isEntry ? [] : dynamicImports)].filter((name) => bundle[name]),
    ]);
    this.emitFile({ type: 'asset', fileName: 'imports.json', source: JSON.stringify(Object.fromEntries(rows)) });
  },
};

const command = {
  name: 'command',
  writeBundle({ dir }) {
    // npm does this only when it first links the command, and each build makes the file anew.
    chmodSync(join(dir, 'portcullis.js'), 0o755);
    saveBytecode(resolve(dir, 'portcullis.js'));
  },
};

// Bundled because a client starts one wrapper per server, and resolving hundreds of modules would triple start-up.
export default defineConfig({
  input: { portcullis: 'src/cli/start.ts', main: 'src/cli/main.ts', hook: 'src/cli/hook-main.ts' },
  external: ['@photostructure/sqlite'],
  preserveEntrySignatures: 'allow-extension',
  platform: 'node',
  checks: { bundlerTimings: false },
  // jsonc-parser's main file is UMD, whose imports a bundler cannot follow.
  resolve: { alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' } },
  plugins: [page, notices, commonJs, firstUse, asciiOnly, imports, command],
  output: {
    dir: 'dist',
    format: 'cjs',
    strict: true,
    dynamicImportInCjs: false,
    cleanDir: true,
    chunkFileNames: 'chunks/[name]-[hash].js',
    codeSplitting: { includeDependenciesRecursively: false, groups: [{ name: chunkOf, debugName: 'parts' }] },
    comments: false,
    minify: true,
  },
});
