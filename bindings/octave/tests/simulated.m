function [X, y, truth] = simulated(rows, inputs)
% Seeded rows in no order, away from the origin and not of unit scale.
rand('state', 1);
randn('state', 1);
X = 10 + 5 * rand(rows, inputs);
truth = 3 + sum(sin(1.3 * X), 2);
y = truth + 0.2 * randn(rows, 1);
end
