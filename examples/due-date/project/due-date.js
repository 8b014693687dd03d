import dayjs from 'dayjs';

export function dueDate(issuedOn, days) {
  return dayjs(new Date(issuedOn)).add(days, 'day').format('YYYY-MM-DD');
}
