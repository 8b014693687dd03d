import type { Step } from './ecosystem.js';

/**
 * Marks a project step that runs stock tools alone, whose result depends on no file that they leave
 * unopened. A project's own script can also ask for a file's size, or ask git, and nothing shows that it did.
 */
export function reusable(step: Step): Step & { reusable: true } {
  return { ...step, reusable: true };
}

/** Whether its layer may serve a fix that edits only files which it never opened. */
export function isReusable(step: Step): boolean {
  return 'reusable' in step;
}
