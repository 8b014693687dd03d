import dayjs from 'dayjs';

export function dueDate(issued, days) {
  return dayjs(new Date(issued)).add(days, 'day').format('YYYY-MM-DD');
}
