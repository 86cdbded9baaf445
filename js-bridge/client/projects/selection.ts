/** What is open. Each click makes a new one, so clicking the same file again brings it into view again. */
export interface Selection {
  key: string;
  name?: string;
  /** The searched text, to mark in the file. */
  match?: string;
  /** The keyboard moves to the file, as it does after a link. */
  focus?: boolean;
}

export type Open = (file?: Partial<Selection>) => void;
