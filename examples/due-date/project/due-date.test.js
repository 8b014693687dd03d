import assert from 'node:assert/strict';
import { test } from 'node:test';
import { dueDate } from './due-date.js';

test('an invoice is due 30 days after it is issued', () => {
  assert.equal(dueDate('2025-03-01', 30), '2025-03-31');
});
