import { useSearchParams } from 'wouter';

/** State that is kept in the address, so that a view can be shared, and is still there on coming back. */
export function useSearchParam(name: string): [value: string, set: (value: string) => void] {
  const [params, setParams] = useSearchParams();
  function set(value: string): void {
    // Another filter or order starts at the first page.
    const others = [...params].filter(([key]) => key !== name && (name.endsWith('page') || !key.endsWith('page')));
    setParams(value ? [...others, [name, value]] : others, { replace: true });
  }
  return [params.get(name) ?? '', set];
}
