/** Assigns the same ID to structurally equal JSON values. IDs are cached by identity, so values must not change. */
export class StructuralIds {
  private readonly idsByObject = new WeakMap<object, number>();
  private readonly idsByText = new Map<string, number>();

  getId(value: unknown): number {
    if (typeof value !== "object" || value === null) return this.internText(JSON.stringify(value) ?? "");
    return this.idsByObject.getOrInsertComputed(value, () => {
      const members = Object.entries(value).map(([key, member]) => `${this.getId(key)}:${this.getId(member)}`);
      return this.internText(`${Array.isArray(value) ? "[" : "{"}${members.join()}`);
    });
  }

  private internText(text: string): number {
    return this.idsByText.getOrInsert(text, this.idsByText.size);
  }
}
