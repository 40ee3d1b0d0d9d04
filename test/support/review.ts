export { judge as reviewOf, operate } from './change.js';
