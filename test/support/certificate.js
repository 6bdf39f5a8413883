import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** A self-signed certificate for 127.0.0.1, in the sandbox. */
export function makeCertificate(box) {
  const [certFile, keyFile] = [box.path('cert.pem'), box.path('key.pem')];
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...request.split(' '), '-out', certFile, '-keyout', keyFile], { stdio: 'pipe' });
  return { certFile, keyFile, cert: readFileSync(certFile), key: readFileSync(keyFile) };
}
