function name = response_name(model, summary)
name = model.response;
if is_slope(summary)
  name = ['slope of ', name];
end
end
