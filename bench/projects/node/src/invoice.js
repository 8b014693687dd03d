import sumBy from 'lodash/sumBy';
import { dueDate } from './due-date';

export function summarise({ issued, lines }) {
  return { due: dueDate(issued, 30), total: sumBy(lines, ({ price, count }) => price * count) };
}
