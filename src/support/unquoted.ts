export function unquoted(value: string): string {
  return value.replace(/^["']|["']$/g, '');
}
