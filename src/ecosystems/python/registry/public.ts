export const PUBLIC_INDEX = 'https://pypi.org/simple/';
