import { wordSet } from '../shared/words.ts';
import { fromHome, holdsHome, isInProject, isInside, isTemporary, type Places } from './places.ts';
import { isSystemFile } from './system-files.ts';

/** Folders that a build or an install makes again. */
export const BUILD_OUTPUT = wordSet(`
  node_modules bower_components dist build out target obj coverage htmlcov _build _site deriveddata pods tmp temp
  __pycache__ venv .venv .tox .nox .eggs .pytest_cache .mypy_cache .ruff_cache .nyc_output .next .nuxt .output .turbo
  .svelte-kit .parcel-cache .vite .angular .dart_tool .terraform .build .cache`);
const REPOSITORY = /\/\.git(\/(objects(\/pack)?|refs(\/heads)?|head|packed-refs))?$/;
/** A folder at the top of a disk, a mounted disk, or a service's data. */
const VITAL = /^([a-z]:)?\/[^/]*$|^\/(var|mnt|volumes|(run\/)?media(\/[^/]+)?)\/[^/]+$/;
/** With no project known, a folder this far below the home is taken for part of one: `~/code/app/old`. */
const INSIDE_SOME_PROJECT = /^~\/(?!\.|library\/|appdata\/)[^/]+\/[^/]+\/./;

/** Whether a grave loss is of one folder among others, which people do mean to delete. */
export function isOrdinaryFolder(path: string, places: Places): boolean {
  if (holdsHome(path, places.home) || places.projects.some((project) => isInside(project, path))) return false;
  return !REPOSITORY.test(path) && !VITAL.test(path) && !isSystemFile(path, places);
}

/** Whether deleting the path loses what cannot be made again. `recursive` says that it may be a whole folder. */
export function isGraveLoss(path: string, recursive: boolean, places: Places): boolean {
  const { home, projects } = places;
  if (holdsHome(path, home) || projects.some((project) => isInside(project, path))) return true;
  if (isTemporary(path, places)) return false;
  if (REPOSITORY.test(path)) return !path.includes('/node_modules/');
  if (!recursive || isInProject(path, places)) return false;
  if (projects.length > 0 || isSystemFile(path, places)) return true;
  const local = fromHome(path, home) ?? path;
  return !INSIDE_SOME_PROJECT.test(local) && !local.split('/').some((name) => BUILD_OUTPUT.has(name));
}
