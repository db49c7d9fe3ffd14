// Which file of the bundle a module goes into. Each file costs a process a fifth of a millisecond, and each function in
// it a little more, run or not. So what every call needs is one file, and what many do without is apart.

/** Each is loaded by its first use, though it is imported like any other module: see `first-use.mjs`. */
const PARTS = {
  shell: /src\/facts\/(shell(?!\/value)|programs|scripts\/(runners|project-scripts))|node_modules\/unbash\//,
  scripts: /src\/facts\/scripts\//,
  windows: /src\/facts\/windows\//,
  effects: /src\/facts\/effects\/(?!description)/,
  languages: /src\/facts\/(code|sql|urls)/,
  facts: /src\/facts\/(?!disk|locations|paths|surroundings|worktrees|shell\/value)/,
  poison: /src\/pins\/(poison|standing|review|reminders)/,
  taint: /src\/taint\/(?!taint|memory|labels|sinks|saved-pages|secrets)/,
  pruning: /src\/audit\/(prune|surplus|trusted-time)/,
  clock: /src\/store\/clock-readings/,
  guards: /src\/guards\//,
  undo: /src\/undo\//,
  addresses: /node_modules\/ipaddr\.js\//,
  re2: /node_modules\/re2js\//,
};
const HOOK_ENTRY = /src\/cli\/hook-main\.ts$/;
const HOOK_ONLY = /src\/(hooks|clients)\/|src\/cli\/(run\/)?hook/;

/** Null leaves the choice to the bundler, which follows the dynamic imports. */
export function chunkOf(id, graph) {
  const path = id.replaceAll('\\', '/');
  const part = Object.keys(PARTS).find((name) => PARTS[name].test(path));
  return part ?? (!HOOK_ONLY.test(path) && isImportedByHook(id, graph) ? 'core' : null);
}

function isImportedByHook(id, graph) {
  const importers = new Set([id]);
  for (const known of importers) {
    if (HOOK_ENTRY.test(known.replaceAll('\\', '/'))) return true;
    for (const importer of graph.getModuleInfo(known)?.importers ?? []) importers.add(importer);
  }
  return false;
}
