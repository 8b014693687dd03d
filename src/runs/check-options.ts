import { usageError } from '../support/errors.js';
import { parseEndpoint } from '../support/network/address.js';
import { MAX_ATTEMPTS, MAX_BUDGET_SECONDS, MAX_TIMEOUT_MINUTES } from './option-limits.js';
import type { AnyOptions } from './options.js';

export function checkOptions({
  attempts = 1,
  timeoutMinutes = 1,
  budgetSeconds = 1,
  clock = 'auto',
  allowHost = [],
}: AnyOptions): void {
  if (!Number.isInteger(attempts) || attempts < 1 || attempts > MAX_ATTEMPTS) {
    throw usageError(`--attempts takes a whole number from 1 to ${MAX_ATTEMPTS}`);
  }
  if (!(timeoutMinutes > 0 && timeoutMinutes <= MAX_TIMEOUT_MINUTES)) {
    throw usageError(`--timeout takes minutes, above 0 and up to ${MAX_TIMEOUT_MINUTES}`);
  }
  if (!(budgetSeconds > 0 && budgetSeconds <= MAX_BUDGET_SECONDS)) {
    throw usageError(`--budget takes seconds, above 0 and up to ${MAX_BUDGET_SECONDS}`);
  }
  const isTime = /^\d{4}-\d\d-\d\d/.test(clock) && !Number.isNaN(Date.parse(clock));
  if (!isTime && !['auto', 'now', 'capture'].includes(clock)) {
    throw usageError('--clock takes auto, now, capture or an ISO time such as 2026-05-31T12:00:00Z');
  }
  const odd = allowHost.find((host) => !parseEndpoint(host));
  if (odd !== undefined)
    throw usageError(`--allow-host takes a host or host:port, not ${JSON.stringify(odd)}`);
}
