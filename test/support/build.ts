import { build } from 'rolldown';
import config from '../../rolldown.config.js';

/** Tests drive the built command, so it must be the current source's. */
export default async function setup(project) {
  const { output } = await build(config);
  project.provide(
    'chunks',
    output.map(({ fileName, moduleIds = [] }) => ({ fileName, moduleIds })),
  );
}
