import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build, defineConfig } from 'rolldown';
import { buildHook } from './scripts/build-hook.mjs';
import { saveBytecode } from './scripts/save-bytecode.cjs';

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

const STARTING = ['main', 'wrap', 'run-proxy', 'confine-choice', 'confined-server'];

/** Compiles what a wrapper loads at its start, for `src/cli/start.ts`. */
const bytecode = {
  name: 'bytecode',
  writeBundle({ dir }, bundle) {
    const chunks = new Set(Object.values(bundle).filter(({ name }) => STARTING.includes(name)));
    for (const { fileName, code, imports } of chunks) {
      for (const name of imports) if (bundle[name]) chunks.add(bundle[name]);
      // V8 would leave each function until its first call, and rejects bytecode that was saved under other flags.
      setFlagsFromString('--no-lazy');
      const script = new Script(`(function (exports, require, module, __filename, __dirname) {${code}\n})`);
      setFlagsFromString('--lazy');
      saveBytecode(join(dir, fileName), code, script);
    }
  },
};

/** npm does this only when it first links the command, and each build makes the file anew. */
const executable = {
  name: 'executable',
  writeBundle: ({ dir }) => chmodSync(join(dir, 'portcullis.js'), 0o755),
};

const hook = { name: 'hook', writeBundle: () => buildHook(config) };

// Bundled because a client starts one wrapper per server, and resolving hundreds of modules would triple start-up.
const config = defineConfig({
  input: {
    portcullis: 'src/cli/start.ts',
    main: 'src/cli/main.ts',
    'chunks/undo': 'src/undo/keeper.ts',
    'chunks/re2': 'src/guards/looking/re2.cjs',
  },
  // `src/gate/saving.ts` and `src/guards/looking/patterns.ts` load the last two entries by themselves.
  external: ['@photostructure/sqlite', './undo.js', './re2.cjs'],
  makeAbsoluteExternalsRelative: false,
  platform: 'node',
  // jsonc-parser's main file is UMD, whose imports a bundler cannot follow.
  resolve: { alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' } },
  plugins: [page, notices, commonJs, bytecode, hook, executable],
  output: {
    dir: 'dist',
    format: 'cjs',
    strict: true,
    dynamicImportInCjs: false,
    cleanDir: true,
    entryFileNames: ({ name }) => (name.endsWith('re2') ? '[name].cjs' : '[name].js'),
    chunkFileNames: 'chunks/[name]-[hash].js',
    comments: false,
  },
});

export default config;
