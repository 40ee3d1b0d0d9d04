/** The image with the mirror in place of its registry. Docker Hub's own images are under library/. */
export function mirrored(image: string, mirror: string | undefined): string {
  if (!mirror || image.startsWith(`${mirror}/`)) return image;
  const [first = '', ...rest] = image.split('/');
  if (rest.length === 0) return `${mirror}/library/${image}`;
  const namesRegistry = /[.:]/.test(first) || first === 'localhost';
  return `${mirror}/${namesRegistry ? rest.join('/') : image}`;
}
