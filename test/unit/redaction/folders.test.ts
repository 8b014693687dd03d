import { expect, test } from 'vitest';
import { createRedactor } from '../../../src/redaction/index.js';

test('a closing tag is not the home folder', () => {
  const { text } = createRedactor({ env: {}, home: '/root' });
  expect(text('<root>/root/a</root> </root/b')).toBe('<root>~/a</root> <~/b');
});
