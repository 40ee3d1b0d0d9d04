// Holds a table of rules against the type of what it rates, so that a field without a rule is a type error.

/** The dotted path of each field that holds no others, with no step for an item of a list. */
type Leaves<T> = { [K in keyof T & string]: Below<K, NonNullable<T[K]>> }[keyof T & string];
type Below<Key extends string, T> = T extends readonly (infer Item)[]
  ? Below<Key, Item>
  : T extends object
    ? [string extends keyof T ? never : keyof T] extends [never]
      ? Key
      : `${Key}.${Leaves<T>}`
    : Key;

type Choices<Text> = Text extends `${infer First},${infer Rest}` ? First | Choices<Rest> : Text;

/** As `FieldRules` reads a key: `a.{b,c}` is `a.b` and `a.c`. */
type Expanded<Key> = Key extends `${infer Head}}${infer Tail}` ? Expanded<`${Opened<Head>}${Tail}`> : Key;
type Opened<Head> = Head extends `${infer Before}{${infer Rest}` ? `${Before}${Innermost<Rest>}` : never;
type Innermost<Rest extends string> = Rest extends `${string}{${string}` ? `{${Opened<Rest>}` : Choices<Rest>;

type Covered<Rules> = Expanded<keyof Rules> extends infer Key extends string ? Key | `${Key}.${string}` : never;

/** Asks for each field of `Spec` that no key of `Rules` covers. */
export type Covering<Spec, Rules, Prefix extends string = ''> = Record<
  Exclude<`${Prefix}${Leaves<Spec>}`, Covered<Rules>>,
  'needs a rule'
>;
