// The workflows that a method's steps start. Temporal takes each export here for one.
export { debate } from '../population/workflows/debate';
