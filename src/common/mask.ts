/** Hides the password of every URL in the text. */
export function maskPasswords(text: string): string {
  return text.includes('@') ? text.replace(/(:\/\/[^\s:/]{0,256}:)[^\s/]{1,1024}@/g, '$1***@') : text;
}
