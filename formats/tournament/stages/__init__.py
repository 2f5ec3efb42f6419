"""The rules of each kind of stage, as pure functions of its draw and its games. They import no Django."""
