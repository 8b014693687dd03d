import { summarise } from '../src/invoice';

const invoice = { issued: '2024-01-10', lines: [{ price: 250, count: 4 }] };

test('adds up the lines', () => {
  expect(summarise(invoice).total).toBe(1000);
});

test('is due 30 days after it was issued', () => {
  expect(summarise(invoice).due).toBe('2024-02-09');
});
