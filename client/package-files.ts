export { PACKAGE_ROOT, packageVersion } from '../infra/host/package-files';
