export default (address) => address.replaceAll('.', '').split(' ');
