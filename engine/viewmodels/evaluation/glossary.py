"""This module explains in plain words each term of the Data and Results pages, for tooltips."""

GLOSSARY = {
    "Role": "What the model does with this column or row",
    "Count": "How many rows have a value",
    "Missing": "How many rows have none",
    "Distinct": "How many different values there are",
    "Mean": "The sum of the values, divided by their count",
    "Sample SD": "Standard deviation: the typical distance from the mean, here with n − 1. "
    "Standardizing divides by n instead",
    "Min": "The smallest value",
    "25%": "The first quartile: a quarter of the values are smaller",
    "Median": "The middle value: half are smaller",
    "75%": "The third quartile: three quarters of the values are smaller",
    "Max": "The largest value",
    "standardized": "For features shifted to mean 0 and divided by their standard deviation. "
    "The solver works with these numbers, and Step shows them",
    "scaled": "For features as the scaling has changed them. "
    "The solver works with these numbers, and Step shows them",
    "table’s units": "For features as the table has them, after any dividing. "
    "Use these numbers to predict a row by hand",
    "standard error": "How much the estimate would typically vary from sample to sample",
    "quasi error": "The standard error, widened for data that vary more than the model assumes",
    "quasi p": "The p-value from the quasi error",
    "z": "The estimate divided by its standard error",
    "t": "The estimate divided by its standard error",
    "p": "The p-value: the chance of an estimate this far from 0, were the true coefficient 0",
    "95% CI from": "The lower end of the confidence interval, which covers the true coefficient "
    "in 95% of samples",
    "95% CI to": "The upper end of the confidence interval, which covers the true coefficient "
    "in 95% of samples",
    "odds ratio": "The factor by which the odds change when this term rises by 1",
    "rate ratio": "The factor by which the mean count changes when this term rises by 1",
    "log-likelihood": "The logarithm of how probable the model makes the observed targets. "
    "Higher is better",
    "deviance": "How far the model falls short of a perfect fit. Lower is better. "
    "For a straight line, it is the sum of squared residuals",
    "null deviance": "The deviance of a model with no features",
    "AIC": "Akaike’s information criterion: −2 × log-likelihood + 2 × parameters. Lower is better",
    "RMSE": "Root mean squared error: the typical residual, in the target’s units",
    "MAE": "Mean absolute error: the mean size of a residual, in the target’s units",
    "MSE": "Mean squared error: the mean squared residual, in the target’s units squared",
    "R²": "The share of the target’s variance that the model explains. "
    "It is negative for a model worse than the mean",
    "mean deviance": "The deviance for each row. Lower is better",
    "explained (D²)": "The share of the null deviance that the model explains, like R²",
    "training": "The rows that the model is fitted to",
    "test": "The rows that are held out, to see how well the model predicts new ones",
    "recall": "The share of each actual class that is predicted correctly",
    "sensitivity": "Sensitivity, or true positive rate: the share of actual positives found",
    "specificity": "Specificity, or true negative rate: the share of actual negatives found",
    "accuracy": "Accuracy: the share of all rows whose class is predicted correctly",
    "ROC curve": "The share of positives found against the share of negatives mistaken for them, "
    "at every cutoff. Drag along it to move the cutoff",
    "AUC": "The area under the ROC curve: the chance that a positive row gets a higher "
    "probability than a negative one",
    "curve": "Each row at its linear predictor z, the sum of its coefficients times its values, "
    "with the curve that turns z into a prediction",
    "loss": "The mean loss of a row at each step, without any penalty",
    "region": "A constraint that the coefficients must meet, bar the intercept",
    "penalty": "A term added to the loss that shrinks every coefficient but the intercept",
    "map": "What the model predicts at the step on show, in the table’s units. "
    "For classes, the decision boundary lies where the probability equals the cutoff",
    "pairs": "A scatter plot of each pair of columns, with histograms on the diagonal and "
    "the correlation r above it",
}
