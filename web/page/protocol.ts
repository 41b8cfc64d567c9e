// The requests to the WebAssembly module, and its responses. The other side is `src/session.rs`.

export type Options = Record<string, string>;
/** Degrees of azimuth and elevation. */
export type OrbitOffset = [number, number];
/** Files by their paths. */
export type Files = ReadonlyMap<string, File>;

export interface Fields {
  shape: string;
  options: Options;
  format: string;
  maxSize: string;
}

export interface OptionDescriptor {
  name: string;
  group: string;
  placeholder: string;
  help: string;
  isSwitch: boolean;
  choices: string[];
}

export interface Catalog {
  options: OptionDescriptor[];
  builtins: string[];
  paints: { name: string; stops: string[] }[];
  ramps: string[];
}

export interface Clip {
  grid: [number, number];
  pixels: [number, number];
  frames: number;
  seconds: number;
  moves: boolean;
  once: boolean;
  background: string | null;
  /** The effective value of each option, including defaults. */
  values: Options;
  remarks: string[];
}

export type Recipes = Record<"command" | "scene" | "readme", string>;

export interface Calls {
  catalog: [object, Catalog];
  /** Returns the path of the shape's file. */
  files: [{ files: Files }, string | null];
  open: [
    { fields: Fields; isLight: boolean },
    { clip: Clip; recipes: Recipes; alt: string; isFile: boolean },
  ];
  /** `loopFraction` runs from 0 to 1. Returns a width and a height, and RGBA bytes. */
  draw: [{ loopFraction: number; turn: OrbitOffset }, [number, number]];
  keep: [{ turn: OrbitOffset }, Options];
  /** The bytes of the files are concatenated. */
  export: [object, { files: { name: string; length: number; note: string }[]; recipes: Recipes }];
}

export type Request = { [K in keyof Calls]: { kind: K } & Calls[K][0] }[keyof Calls];

export type Reply =
  | { value: unknown; bytes: ArrayBuffer }
  | { error: string }
  | { crash: string }
  | { progress: number };
