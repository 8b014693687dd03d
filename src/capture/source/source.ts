import type { Capsule } from '../../capsule/schema.js';

export interface Source extends Pick<Capsule, 'repo' | 'files' | 'bundle'> {
  warnings: string[];
}
