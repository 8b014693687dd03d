import type { LoadOptions } from '../capsule/load.js';
import type { Capsule } from '../capsule/schema.js';

export interface FindOptions extends LoadOptions {
  /** For GitHub's API. By default `GITHUB_TOKEN`; null sends none. */
  githubToken?: string | null;
  /** Which kind of run to take from an issue. By default a failing one. */
  wanted?: 'pass' | 'fail';
}

export interface FoundCapsule {
  capsule: Capsule;
  /** Its issue or its file name, and none of the host's folders. */
  name: string;
  /** Where others can see it. */
  link?: string;
  /** Which of an issue's capsules was taken, and which were not. */
  notes: string[];
}
