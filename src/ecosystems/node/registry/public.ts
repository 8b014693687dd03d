import { defaultUrl } from 'registry-url';

export const PUBLIC_REGISTRY: string = defaultUrl;
