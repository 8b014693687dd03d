/** The bounds on a run's options. */
export const MAX_ATTEMPTS = 100;
export const MAX_TIMEOUT_MINUTES = 24 * 60;
export const MAX_BUDGET_SECONDS = MAX_TIMEOUT_MINUTES * 60;
export const MAX_PATCH_BYTES = 20 * 1024 * 1024;
